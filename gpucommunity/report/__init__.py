"""Pictures, notebook summaries and the HTML report, from plain tables and arrays.

Each `plot_` function draws on `ax`, or on a new pyplot figure, and returns the axes.
"""

from ._bands import plot_levels, plot_modes
from ._certainty import plot_coassignment, plot_confidence, plot_pairs, plot_stability
from ._curves import plot_information, plot_k, plot_monitor, plot_rewiring, plot_traces
from ._data import PageData
from ._flows import plot_flows
from ._history import plot_streams, plot_timeline
from ._html import notebook_summary, short_id, summary_html, text_table
from ._kinds import draw, partition_pictures
from ._network import MOST_VERTICES, plot_communities, plot_network, plot_pies
from ._page import page
from ._sections import MOST_ROWS, Section, distinct_findings
from ._style import Axes, Picture, colours
from ._words import SURE, counted, figure, printable, time_labels

__all__ = [
    "MOST_ROWS",
    "MOST_VERTICES",
    "SURE",
    "Axes",
    "PageData",
    "Picture",
    "Section",
    "colours",
    "counted",
    "distinct_findings",
    "draw",
    "figure",
    "notebook_summary",
    "page",
    "partition_pictures",
    "plot_coassignment",
    "plot_communities",
    "plot_confidence",
    "plot_flows",
    "plot_information",
    "plot_k",
    "plot_levels",
    "plot_modes",
    "plot_monitor",
    "plot_network",
    "plot_pairs",
    "plot_pies",
    "plot_rewiring",
    "plot_stability",
    "plot_streams",
    "plot_timeline",
    "plot_traces",
    "printable",
    "short_id",
    "summary_html",
    "text_table",
    "time_labels",
]
