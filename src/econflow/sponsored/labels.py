"""The words for parameters, quantities and thresholds, in the terminal and on the page alike."""

PARAMETERS = {
    "affinity": "Internet affinity \N{GREEK SMALL LETTER ALPHA} (traffic)",
    "preference": "Preference for the sponsor \N{GREEK SMALL LETTER BETA} (share)",
    "cost": "Network cost c (money per unit of capacity)",
    "profitability": "Profitability d (money per unit of traffic)",
}
QUANTITIES = {
    "regime": "Regime",
    "capacity": "Capacity",
    "quota": "Quota",
    "price": "Consumer's price",
    "fee": "Sponsor's fee",
    "sponsor_traffic": "Sponsor's traffic",
    "fringe_traffic": "Other providers' traffic",
    "isp_profit": "ISP's profit",
    "sponsor_profit": "Sponsor's profit",
    "fringe_profit": "Other providers' profit",
    "consumer_surplus": "Consumer's surplus",
    "welfare": "Welfare",
    "investment_distortion": "Investment distortion",
    "choice_distortion": "Choice distortion",
}
THRESHOLDS = {
    "sponsoring": "Profitability above which the ISP sells sponsoring",
    "exclusive": "Profitability above which it is exclusive",
    "capacity_falls": "Profitability above which it lowers capacity",
    "welfare_rises": "Profitability above which exclusive sponsoring raises welfare",
    "provider_offers": "Profitability above which the sponsor would make the offer",
    "cost_capacity_rises": "Cost above which sponsoring always raises capacity",
    "cost_only_exclusive": "Cost above which all sponsoring is exclusive",
}
