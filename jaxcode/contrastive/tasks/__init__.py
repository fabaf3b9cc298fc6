"""What naming and type inference share: functions with labels, their batches, and an encoder to start from."""
