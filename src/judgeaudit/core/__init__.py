"""What every layer shares: tasks, statuses, cell ids, errors and limits."""
