"""The call store: every reply that was ever paid for."""
