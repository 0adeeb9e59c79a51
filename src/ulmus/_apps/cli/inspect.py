"""``ulmus inspect``"""

from ulmus._apps import options as shared
from ulmus._apps.messages import show, show_json
from ulmus._phrases import listed, quoted


def inspect(model: shared.ModelPath, /, *, json: shared.Json = False) -> None:
    """Describe a saved model: its target, quality, nodes and columns."""
    import ulmus
    from ulmus._estimators.access import schema_of

    fitted = ulmus.load(model)
    if hasattr(fitted, "summary"):
        summary = fitted.summary()
        lines, facts = [str(summary)], summary.to_dict()
    else:
        name, n_nodes = type(fitted).__name__, len(fitted.get_feature_names_out())
        lines = [f"{name}: {n_nodes:,} nodes on {fitted.n_features_in_:,} columns."]
        facts = {"estimator": name, "n_nodes": n_nodes}
    target = schema_of(fitted).target
    if target is not None:
        lines.append(f"Target: {quoted(target.name)}.")
    if "classes" in facts:
        title = "Tags" if facts["task"] == "tags" else "Classes"
        lines.append(f"{title}: {listed(facts['classes'])}.")
    if json:
        show_json({"target": target and target.name, **facts, "parameters": fitted.get_params()})
    else:
        show("\n".join(lines))
