"""Ready-made teams, the roles in them that can be replaced, and what those roles get and give."""

from .debate import Debate, Debater, Floor, Moderator, Position, Proposals, Resolution, Ruling, Vote
from .pipeline import Pipeline
from .planning.progress import PlanEdit, PlanProgress, edit_plan, read_plans
from .planning.roles import Assignment, Check, Checker, Drift, DriftCheck, Planner, PlanRequest, Verifier
from .planning.supervision import Outcome
from .planning.supervisor import PlanAndExecute, Supervisor
from .report import Report, ReportRequest, ReportTeam
from .review import Query, Reviewer, ReviewLoop, Revision, Submission, Writer
from .studio import Article, ContentStudio, Editor, StudioReviewer, StudioWriter
from .team import Team
from .triage import Classifier, Triage

__all__ = [
    "Article",
    "Assignment",
    "Check",
    "Checker",
    "Classifier",
    "ContentStudio",
    "Debate",
    "Debater",
    "Drift",
    "DriftCheck",
    "Editor",
    "Floor",
    "Moderator",
    "Outcome",
    "Pipeline",
    "PlanAndExecute",
    "PlanEdit",
    "PlanProgress",
    "PlanRequest",
    "Planner",
    "Position",
    "Proposals",
    "Query",
    "Report",
    "ReportRequest",
    "ReportTeam",
    "Resolution",
    "ReviewLoop",
    "Reviewer",
    "Revision",
    "Ruling",
    "StudioReviewer",
    "StudioWriter",
    "Submission",
    "Supervisor",
    "Team",
    "Triage",
    "Verifier",
    "Vote",
    "Writer",
    "edit_plan",
    "read_plans",
]
