"""The works that reports cite, each once. In a sentence, f"{NEWEY_WEST}" is the citation."""

from collections.abc import Sequence
from dataclasses import dataclass


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@dataclass(frozen=True, order=True)
class Work:
    """`authors` is written as in "Newey, W. K.; West, K. D."."""

    authors: str
    year: int
    title: str
    outlet: str

    def __str__(self) -> str:
        surnames = [author.partition(",")[0] for author in self.authors.split("; ")]
        return f"{_joined(surnames)} ({self.year})"

    def exhibit(self, number: str) -> str:
        """For the end of a caption, where `number` is such as "Table 3"."""
        return f"After {number} of {self}."

    @property
    def entry(self) -> str:
        """The line in a list of references, up to the outlet."""
        stop = "" if self.title.endswith("?") else "."
        return f"{_joined(self.authors.split('; '))} ({self.year}). {self.title}{stop}"


_JF, _JFE = "Journal of Finance", "Journal of Financial Economics"
_RFS, _JPM = "Review of Financial Studies", "Journal of Portfolio Management"

# fmt: off
ABDI_RANALDO = Work(
    "Abdi, F.; Ranaldo, A.", 2017,
    "A simple estimation of bid-ask spreads from daily close, high, and low prices", _RFS,
)
BAILEY_LOPEZ_DE_PRADO = Work(
    "Bailey, D. H.; López de Prado, M.", 2014,
    "The deflated Sharpe ratio: Correcting for selection bias, backtest overfitting and "
    "non-normality", _JPM,
)
BAILEY_BORWEIN_LOPEZ_DE_PRADO_ZHU = Work(
    "Bailey, D. H.; Borwein, J. M.; López de Prado, M.; Zhu, Q. J.", 2017,
    "The probability of backtest overfitting", "Journal of Computational Finance",
)
BARILLAS_KAN_ROBOTTI_SHANKEN = Work(
    "Barillas, F.; Kan, R.; Robotti, C.; Shanken, J.", 2020, "Model comparison with Sharpe ratios",
    "Journal of Financial and Quantitative Analysis",
)
BARILLAS_SHANKEN = Work("Barillas, F.; Shanken, J.", 2017, "Which alpha?", _RFS)
CHEN_ZIMMERMANN = Work(
    "Chen, A. Y.; Zimmermann, T.", 2022, "Open source cross-sectional asset pricing",
    "Critical Finance Review",
)
CHIB_XIAO_ZHAO = Work(
    "Chib, S.; Xiao, S.; Zhao, L.", 2025,
    "Factors or fake? A new look at anomalies and the replication crisis",
    "Peking University HSBC Business School working paper 20251102",
)
CHIB_ZENG_ZHAO = Work(
    "Chib, S.; Zeng, X.; Zhao, L.", 2020, "On comparing asset pricing models", _JF,
)
CHINCO_NEUHIERL_WEBER = Work(
    "Chinco, A.; Neuhierl, A.; Weber, M.", 2019, "Estimating the anomaly base rate",
    "Working paper",
)
EFRON = Work(
    "Efron, B.", 2012,
    "Large-scale inference: Empirical Bayes methods for estimation, testing, and prediction",
    "Cambridge University Press",
)
FAMA_FRENCH_1993 = Work(
    "Fama, E. F.; French, K. R.", 1993, "Common risk factors in the returns on stocks and bonds",
    _JFE,
)
FAMA_FRENCH_2015 = Work(
    "Fama, E. F.; French, K. R.", 2015, "A five-factor asset pricing model", _JFE,
)
FAMA_MACBETH = Work(
    "Fama, E. F.; MacBeth, J. D.", 1973, "Risk, return, and equilibrium: Empirical tests",
    "Journal of Political Economy",
)
GIBBONS_ROSS_SHANKEN = Work(
    "Gibbons, M. R.; Ross, S. A.; Shanken, J.", 1989,
    "A test of the efficiency of a given portfolio", "Econometrica",
)
MCLEAN_PONTIFF = Work(
    "McLean, R. D.; Pontiff, J.", 2016,
    "Does academic research destroy stock return predictability?", _JF,
)
NEWEY_WEST = Work(
    "Newey, W. K.; West, K. D.", 1987,
    "A simple, positive semi-definite, heteroskedasticity and autocorrelation consistent "
    "covariance matrix", "Econometrica",
)
NOVY_MARX_VELIKOV = Work(
    "Novy-Marx, R.; Velikov, M.", 2016, "A taxonomy of anomalies and their trading costs", _RFS,
)
POLITIS_ROMANO = Work(
    "Politis, D. N.; Romano, J. P.", 1994, "The stationary bootstrap",
    "Journal of the American Statistical Association",
)
ROMANO_WOLF = Work(
    "Romano, J. P.; Wolf, M.", 2005, "Stepwise multiple testing as formalized data snooping",
    "Econometrica",
)
SHANKEN = Work("Shanken, J.", 1992, "On the estimation of beta-pricing models", _RFS)
SWADE_HANAUER_LOHRE_BLITZ = Work(
    "Swade, A.; Hanauer, M. X.; Lohre, H.; Blitz, D.", 2024, "Factor zoo (.zip)", _JPM,
)
# fmt: on
