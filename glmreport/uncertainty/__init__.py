"""The bootstrap, simulation and the delta method, behind one `Inference.evaluate`."""
