"""The papers' variants, as subclasses of the product's classes, picked by `ablation`."""
