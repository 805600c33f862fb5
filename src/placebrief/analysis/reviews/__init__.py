"""From the readings of one place to its points, aspects, alerts, keywords and topics. No I/O, no model."""
