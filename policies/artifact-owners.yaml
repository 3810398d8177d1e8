# The files under runs/<id>/artifacts that each role must leave, and that no other role may write.
version: 1

owners:
  intake: [issue.json]
  planner: [plan.md, project_profile.json]
  risk-classifier: [risk.json]
  implementer: [implementation.json]
  test-generator: [test_result.json]
  ci-repair: [ci_repair.json]
  quality: [quality.json]
  security: [security.json]
  frontend-qa: [frontend_qa.json]
  architecture: [architecture_consistency.json]
  semantic: [semantic_conflict.json]
  reviewer: [review.json]
  report: [verdict.json, report.md]
