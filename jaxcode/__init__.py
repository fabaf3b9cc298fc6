"""Models that learn from programs, on JAX and Flax."""
