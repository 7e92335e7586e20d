"""From a viewer's face to a rating, and from ratings to the next advert."""
