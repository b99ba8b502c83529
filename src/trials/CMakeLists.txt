# Runs the user's model on each provider, in the probes' children, and records what happened. It gives no verdict.
ortvet_layer(trials USES probes)
