"""A team that writes a cited report from documents."""

from .html import to_html
from .labels import Labels
from .library import Library
from .payloads import Commission, Report, ReportPlan, ReportRequest, Topic
from .planner import ReportPlanner
from .researcher import ReportResearcher
from .reviewer import ReportReviewer
from .team import ReportTeam
from .writer import ReportWriter

__all__ = [
    "Commission",
    "Labels",
    "Library",
    "Report",
    "ReportPlan",
    "ReportPlanner",
    "ReportRequest",
    "ReportResearcher",
    "ReportReviewer",
    "ReportTeam",
    "ReportWriter",
    "Topic",
    "to_html",
]
