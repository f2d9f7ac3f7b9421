"""The works that a Method section cites."""

from glmreport.typeset.text import reference

# The Quarto extension's bibliography has each of these.
_WORKS = {
    "barnard1999": "Barnard & Rubin, 1999",
    "bartlett2015": "Bartlett et al., 2015",
    "bell2002": "Bell & McCaffrey, 2002",
    "brant1990": "Brant, 1990",
    "efron1993": "Efron & Tibshirani, 1993",
    "halvorson2022": "Halvorson et al., 2022",
    "harris2020": "Harris et al., 2020",
    "king2000": "King et al., 2000",
    "li1991": "Li et al., 1991",
    "liang1986": "Liang & Zeger, 1986",
    "mackinnon1985": "MacKinnon & White, 1985",
    "pinheiro1995": "Pinheiro & Bates, 1995",
    "rubin1987": "Rubin, 1987",
    "seabold2010": "Seabold & Perktold, 2010",
    "virtanen2020": "Virtanen et al., 2020",
    "white2011": "White et al., 2011",
    "zou2004": "Zou, 2004",
}


CITED_FOR = {
    "bootstrap": "efron1993",
    "simulation": "king2000",
    "jackknife": "mackinnon1985",
    "cluster jackknife": "bell2002",
    "proportional odds": "brant1990",
    "NumPy": "harris2020",
    "SciPy": "virtanen2020",
    "statsmodels": "seabold2010",
}


def cite(key: str | None) -> str:
    """With the space before it; nothing for no key."""
    return " " + reference(f"[@{key}]", f"({_WORKS[key]})") if key else ""
