"""The manual's bar charts."""

import numpy as np

from audioloc_ros.evaluation.plots import new_figure


def bars(groups, heights, measure):
    """`heights` has a value in each group for each method, with ours last."""
    figure, (axes,) = new_figure(width=8, height=3)
    width, colours = 0.8 / len(heights), [*map(str, np.linspace(0.4, 0.8, len(heights) - 1)), "C0"]
    for place, (name, values) in enumerate(heights.items()):
        middles = np.arange(len(groups)) + width * (place - (len(heights) - 1) / 2)
        axes.bar_label(axes.bar(middles, values, width, color=colours[place], label=name), fmt="%.0f", fontsize=7)
    axes.set(xticks=range(len(groups)), xticklabels=groups, ylabel=measure, ymargin=0.1)
    axes.autoscale_view()
    axes.legend(fontsize=8, ncol=len(heights), loc="lower center", bbox_to_anchor=(0.5, 1))
    return figure
