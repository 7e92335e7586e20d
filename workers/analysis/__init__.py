"""One function for each kind of item, which takes it apart and puts the parts to the detectors."""
