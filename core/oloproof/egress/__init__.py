"""The egress policy, and the one door to sinks."""
