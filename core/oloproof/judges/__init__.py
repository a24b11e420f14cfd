"""Whether a judge can be trusted: samples, labels and validation."""
