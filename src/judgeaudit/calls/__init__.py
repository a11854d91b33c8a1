"""Talking to models. Only `ask` touches the network, the store and the budget."""
