"""Random distortions of ink and images."""
