"""The exact search. A price is how unlikely someone is to mean a thing, in nats; the cheapest program wins."""
