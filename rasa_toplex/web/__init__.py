"""What the server and the review page share: guards, bodies, errors, the look and drawing code."""
