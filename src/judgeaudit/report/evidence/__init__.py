"""What the page loads as it is read: each cell's list of trials, and each item's texts."""
