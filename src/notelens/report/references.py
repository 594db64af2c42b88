"""The works that the pages cite."""

WORKS = {
    "ppi": "Angelopoulos AN, Duchi JC, Zrnic T. PPI++: Efficient prediction-powered inference. arXiv:2311.01453, 2023.",
    "interval": "Korn EL, Graubard BI. Confidence intervals for proportions with small expected number of positive "
    "counts estimated from survey data. Survey Methodology 24(2):193-201, 1998.",
    "difference": "Newcombe RG. Interval estimation for the difference between independent proportions: comparison of "
    "eleven methods. Statistics in Medicine 17(8):873-890, 1998.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics "
    "6(2):65-70, 1979.",
    "nrc": "Cherry C, Mohammad SM, de Bruijn B. Binary classifiers and latent sequence models for emotion detection in "
    "suicide notes. Biomedical Informatics Insights 5(Suppl. 1):147-154, 2012.",
    "oslo": "Read J, Velldal E, Øvrelid L. Topic classification for suicidology. Journal of Computing Science and "
    "Engineering 6(2):143-150, 2012.",
}  # fmt: skip
