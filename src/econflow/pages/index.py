"""The page that links a project's reports."""

from econflow.pages import render_page

# By section of params.yaml: the report, and the question that it answers.
_STUDIES = {
    "thesis": {"thesis.html": "Which findings of the thesis's forecasting study hold on these panels?"},
    "games": {
        "games-answers.html": "How exploitable is each strategy, and by what answer?",
        "games-tournament.html": "Which strategy wins the tournament?",
        "games-duel.html": "Do two learners that set prices collude, and is that an equilibrium?",
    },
    "learning": {"games-learning.html": "How close do learners get to the best answer?"},
    "markov": {"markov.html": "Where do two reinforcement learners end up in the long run?"},
    "sponsored": {"sponsored.html": "What does sponsored data do to investment and welfare?"},
}


def index_page(sections: list[str], datasets: list[str]) -> str:
    studies = {link: question for section in sections for link, question in _STUDIES.get(section, {}).items()}
    return render_page(__package__, "index.html", datasets=datasets[::-1], studies=studies)
