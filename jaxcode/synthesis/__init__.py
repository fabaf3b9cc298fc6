"""RobustFill: string programs from examples."""
