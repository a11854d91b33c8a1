"""OpenAI's Batch API: the same calls at half the price, within a day."""
