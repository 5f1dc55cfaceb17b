"""What stands after a company's name, as a regular expression."""

LEGAL_FORM = (
    r"(?:Inc(?:orporated)?|Corp(?:oration)?|Co(?:mpany)?|Companies|Ltd|Limited|PLC|L\.?L\.?[CP]"
    r"|L\.?P|AG|SE|GmbH|[BN]\.?V|[NS]\.?A|S\.?p\.?A|AB|ASA|A/S|Oyj|Group|Holdings?)\b\.?"
)
