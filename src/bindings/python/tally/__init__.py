"""Regions, event sets and reports of Tally, the performance-counter library."""

from ._counting import EventSet, Quality, Value
from ._library import Error
from ._regions import Region, region
from ._reports import load_report

__all__ = ["Error", "EventSet", "Quality", "Region", "Value", "load_report", "region"]
