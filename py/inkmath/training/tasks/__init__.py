"""One module for each model component: its data, targets and hyperparameters."""
