"""The perturb stage: the trials to be judged."""
