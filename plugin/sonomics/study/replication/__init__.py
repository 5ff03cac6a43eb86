"""Published experiments, run under their own protocol and under nested validation by patient."""
