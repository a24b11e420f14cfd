"""The policy file, its rules, the gate and planning."""
