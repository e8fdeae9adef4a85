"""Open a panel as far as its formation, without the rest of a sort's market."""

from factorzoo.data.files.sources import as_source
from factorzoo.data.files.tables import open_table
from factorzoo.data.panels.formation import form
from factorzoo.data.panels.panel import open_panel


def open_formation(data, spec, catalog=None, *, min_price=None, start=None, end=None):
    panel = open_panel(open_table(as_source(data)), spec, catalog, end)
    return form(panel, min_price, start, end)


def alerts(opened):
    return " ".join(alert for record in opened.inputs for alert in record.alerts)
