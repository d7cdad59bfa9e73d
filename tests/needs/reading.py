def entities(model, text, *keys, **given):
    """Each entity as (type, the words at its offsets, and the values of `keys`)."""
    return [
        (found["entity"], text[found["start"] : found["end"]], *(found.get(key) for key in keys))
        for found in model.parse(text, **given).to_dict()["entities"]
    ]
