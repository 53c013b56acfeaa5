from .study.design import Profile as Profile
from .study.report import Study as Study
from .study.report import study_metrics as study_metrics
from .study.report import study_page as study_page
from .study.running import Results as Results
from .study.running import make_runs as make_runs
