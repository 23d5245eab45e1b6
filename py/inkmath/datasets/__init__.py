"""Dataset loaders, their licences and the hold-out rule."""
