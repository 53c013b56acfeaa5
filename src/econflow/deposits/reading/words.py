"""What columns, directions, statuses and totals are called, in the languages that the reader knows.

Words are written as `plain` returns them. None of them drops a row by itself.
"""

import re
import unicodedata
from functools import lru_cache

_UNACCENTED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ł": "l"})


def plain_words(text: str) -> list[str]:
    """In small letters without accents. `OrderDate` is two words."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFC", text))
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_UNACCENTED))
    return re.findall(r"[^\W_]+", "".join(each for each in letters if not unicodedata.combining(each)))


def plain(text: str) -> str:
    return "".join(plain_words(text))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STORE = (
    "store shop branch outlet filiale filial laden markt geschaeft standort magasin boutique succursale "
    "negozio puntovendita tienda sucursal winkel filiaal vestiging sklep placowka oddzial loja"
)
_NUMBER = "id no nr nbr num number nummer numero code codigo codice key n"
_NUMBERED = " ".join(f"{name}{n} {n}{name} {n}de{name}" for name in STORE.split() for n in _NUMBER.split())
_CREDIT = (
    "credit credits creditamount haben gutschrift eingang in paidin moneyin accrediti avere haber bij uznania"
)
_DEBIT = (
    "debit debits debitamount soll belastung lastschrift ausgang out paidout moneyout withdrawal withdrawals "
    "auszahlung auszahlungen ausgaben wyplata addebiti dare debe af obciazenia"
)

# For each role, names from the best to the weakest. Two columns with equally good names are ambiguous.
ROLES = {
    "store": [
        _NUMBERED,
        STORE,
        "storename shopname branchname filialname filialenname location locationid site siteid station "
        "stationid atm atmid atmname machine machineid kasse uniqueid",
    ],
    "date": [
        "date datum depositdate einzahlungsdatum businessdate geschaeftstag data fecha",
        "timestamp zeitstempel datetime zeitpunkt datumuhrzeit datumzeit",
        "bookingdate buchungsdatum buchungstag transactiondate belegdatum postingdate dateoperation "
        "datedoperation datecomptable datacontabile dataoperazione fechaoperacion boekdatum boekingsdatum "
        "dataoperacji dataksiegowania",
        "day tag ds from von start startdate beginn jour giorno dia dag dzien",
    ],
    "time": ["time uhrzeit zeit heure ora hora tijd godzina czas"],
    "month": ["month monat mois mese mes maand miesiac period periode yearmonth"],
    "year": ["year jahr annee anno ano jaar rok"],
    "amount": [
        "amount betrag depositamount einzahlungsbetrag montant importo importe monto bedrag kwota",
        "deposit einzahlung depot versement versamento deposito storting wplata",
        "deposits einzahlungen umsatz sales revenue takings einnahmen turnover ventes recette recettes "
        "chiffredaffaires vendite incasso ventas omzet sprzedaz utarg",
        "value wert valor total summe sum totale totaal suma",
    ],
    "credit": [_CREDIT],
    "debit": [_DEBIT],
    "currency": [
        "currency waehrung wahrung ccy currencycode waehrungscode whg wkz devise divisa moneda munt waluta"
    ],
    "direction": [
        "sollhaben sh sollhabenkennzeichen shkz debitcredit creditdebit drcr crdr dc cd direction sign "
        "vorzeichen richtung afbij sens segno signo cdtdbtind debitcreditindicator creditdebitindicator"
    ],
    "id": [
        "depositid depositno depositnumber einzahlungsid einzahlungsnr",
        "transactionid transaktionsid belegnr belegnummer buchungsnr",
        "id",
    ],
    "country": ["country land countrycode laendercode pays paese pais kraj"],
    "region": ["bundesland kanton canton", "region", "state"],
    "customer": ["customer customerid customerno customername kunde kundennr kundennummer client mandant"],
    "currency_before": ["currencybefore formercurrency waehrungvorher"],
    "currency_since": ["currencysince currencyfrom waehrungseit waehrungab"],
    "replaces": ["replaces ersetzt"],
    "promo": ["promo promotion aktion werbeaktion werbung"],
    "school_holiday": ["schoolholiday schoolholidays schulferien"],
    "until": ["until to bis end enddate ende"],
    "opened": ["opened opening openingdate opendate opens eroeffnung eroeffnet eroeffnungsdatum"],
    "closed": [
        "closed closing closingdate closedate closes closure geschlossen schliessung schliessungsdatum"
    ],
    "open": ["open geoeffnet offen"],
    "event": ["event type kind ereignis art typ"],
    "rate": ["rate kurs wechselkurs exchangerate"],
    "decision": ["decision entscheidung", "status"],
    "version": ["formatversion"],
    "note": ["note notiz bemerkung comment kommentar"],
}
PAID_IN = _words("deposit deposits einzahlung einzahlungen einnahmen wplata")  # beside debits, the credits
# A name that has only such words beside a role's is the role's weakest, as `Weekly_Sales` is.
QUALIFIERS = _words(
    "daily weekly monthly total cash net gross order transaction txn invoice sale sales posting booking "
    "business deposit payment trading week end ending of de du del di la"
)
CALENDAR_COLUMNS = _words("weekday wochentag dayofweek week woche kw quarter quartal holiday feiertag")
# Columns that describe an entry, and so name no store.
DESCRIPTIONS = _words(
    "text description details memo narrative reference ref purpose verwendungszweck buchungstext libelle "
    "descrizione causale concepto omschrijving opis tytul note notiz comment bemerkung payee product item "
    "artikel type typ art status method zahlart category"
)
# Columns that measure something else about one shop, and so are no stores.
MEASURES = _words(
    "cash bar bargeld card cards karte ec cheque check voucher coins notes muenzen scheine net netto gross "
    "brutto vat tax mwst ust tva iva fee fees gebuehr tips trinkgeld discount rabatt refund refunds returns "
    "cost costs kosten profit gewinn margin price preis count anzahl quantity qty menge units items orders "
    "transactions customers kunden visitors besucher guests hours temperature temp rain budget plan target "
    "ziel forecast ist actual expected difference differenz variance vorjahr float open high low close volume"
)

MONEY_IN = _words(
    "credit cr crdt haben gutschrift einzahlung eingang einnahme deposit in paidin moneyin inflow incoming "
    "income bij entree accredito avere entrata abono ingreso uznanie wplata +"
)
MONEY_OUT = _words(
    "debit dr dbit soll belastung lastschrift auszahlung ausgang entnahme abhebung withdrawal payout out "
    "paidout moneyout outflow outgoing af opname sortie retrait addebito dare uscita prelievo cargo retiro "
    "gasto obciazenie wyplata -"
)
LETTER_SIDES = ({"s": "subtract", "h": "add"}, {"d": "subtract", "c": "add"})  # Soll and Haben, and so on
TYPE_COLUMNS = _words(
    "type typ art kind transactiontype entrytype buchungsart umsatzart "
    "tipo soort rodzaj kz kennzeichen indicator"
)
STATUS_COLUMNS = _words("status statut stato estado state stan buchungsstatus zustand info")
BOOKED = _words(
    "booked book posted completed complete settled cleared valid "
    "confirmed ok paid success successful done final "
    "gebucht umsatzgebucht abgeschlossen erfolgreich comptabilise contabilizzato contabilizado geboekt "
    "zaksiegowana"
)
PENDING = _words(
    "pending pdng provisional unposted vorgemerkt umsatzvorgemerkt ausstehend enattente inattesa pendiente "
    "oczekujaca"
)
CANCELLED = _words(
    "cancelled canceled void voided rejected declined failed deleted storniert abgelehnt geloescht annule "
    "annullato anulado cancelado geannuleerd anulowana"
)
REVERSALS = _words(
    "storno reversal reversed refund refunded return returned chargeback retoure rueckbuchung rueckgabe "
    "erstattung remboursement rimborso reembolso devolucion terugboeking zwrot cancellation expense ausgabe"
)

_TOTAL = _words(
    "total totals totale totali totales totaal totaux subtotal subtotale subtotaal razem ogolem lacznie "
    "insgesamt cumulative kumuliert cumul ytd average durchschnitt mittelwert"
)
# These are common in names, as in 'All Saints', and make a label only by themselves.
_ALONE = _words(
    "sum somme somma suma \N{GREEK SMALL LETTER SIGMA} all alle tous tutti todas todos running mean"
)
_BALANCE = _words("balance solde kontostand uebertrag forward forwarded bestand")
# Words that leave a label a mere label, where others would make it the name of a store.
_OF_LABELS = _words(
    "grand sub sous general day daily week month year for of the per de du des les tag monat stores shops "
    "branches filialen magasins negozi tiendas opening closing start end carried brought alter neuer"
)


def is_balance(text: str) -> bool:
    return any(map(_is_balance_word, plain_words(text)))


@lru_cache(maxsize=2**16)  # each daily file has the same stores
def is_total(text: str) -> bool:
    """Whether it has a word for a total or a balance."""
    words = plain_words(text)
    is_alone = not _ALONE.isdisjoint(words) and (not own_words(text) or words[0] in ("sum", "suma", "somme"))
    return (is_alone or any(map(_is_total_word, words))) and not text.startswith("=")


def own_words(label: str) -> list[str]:
    """Those that make it more than a word for a total, as in 'Total Hamburg Nord'."""
    return [word for word in plain_words(label) if not (_is_total_word(word) or word in _OF_LABELS | _ALONE)]


def _is_balance_word(word: str) -> bool:
    return word in _BALANCE or word.endswith(("saldo", "bestand")) or word.startswith("saldo")


def _is_total_word(word: str) -> bool:
    is_compound = word.endswith(("summe", "summen", "total", "gesamt", "ergebnis")) or word.startswith(
        "gesamt"
    )
    return word in _TOTAL or is_compound or _is_balance_word(word)


# In files' names.
CORRECTED = _words("corrected correction fixed revised reissue new korrigiert korrektur korr neu final")
OUTDATED = _words("old alt backup bak copy kopie archive archiv draft entwurf original orig")
PART_OF_DAY = _words(
    "morning noon afternoon evening night am pm early late frueh morgen morgens mittag abend abends spaet "
    "shift schicht part teil pickup nachtrag addendum"
)

# In a till's report, the column with the cash, which counts before any total of sales.
CASH = _words(
    "cash cashsales cashtakings cashdeclared declaredcash declared bar bargeld barumsatz bareinnahmen "
    "especes contanti efectivo contant gotowka"
)
