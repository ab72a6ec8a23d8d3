"""The views that auditors query."""

VIEWS = {
    "prediction_history": """
        SELECT origin.site, result.id AS result, result.sample_id, result.product, result.measured_at,
               result.status, result.model, result.provisional, prediction.property, prediction.value,
               prediction.low, prediction.high, prediction.usable, prediction.specification
        FROM origin, result JOIN prediction ON prediction.result = result.id
    """,
}
