"""The panel again, one stock-month at a time, from dictionaries of the legacy extracts.

Missing values are NaN. Nothing here is shared with the package.
"""

from collections import defaultdict
from datetime import datetime
from functools import cache
from math import isnan, nan

import numpy as np


def number(value):
    try:
        return float(value)
    except (TypeError, ValueError):
        return nan


def month_of(date):
    return date.year * 12 + date.month - 1


def over(a, b):
    return a / b if b > 0 else nan


def ln(a):
    return float(np.log(a)) if a > 0 else nan


def zero(a):
    return 0.0 if isnan(a) else a


def first(*values):
    return next((value for value in values if not isnan(value)), nan)


def ols(rows, at_least):
    """Coefficients (constant first) and residual deviation of the last column on the others."""
    width = len(rows[0]) if rows else 4
    rows = np.array([row for row in rows if not np.isnan(row).any()])
    if len(rows) < at_least:
        return np.full(width, nan), nan
    x = np.column_stack([np.ones(len(rows)), rows[:, :-1]])
    coefficients, _, rank, _ = np.linalg.lstsq(x, rows[:, -1])
    if rank < width:
        return np.full(width, nan), nan
    residuals = rows[:, -1] - x @ coefficients
    return coefficients, np.sqrt(residuals @ residuals / (len(rows) - width))


class Record(dict):
    def __getattr__(self, name):
        return self.get(name, nan)


class SlowPanel:
    def __init__(self, extracts):
        self.french = {month_of(row["date"]): row for row in extracts.french.to_dicts()}
        self.months = defaultdict(dict)
        for row in extracts.crsp_monthly.to_dicts():
            ret, dlret = number(row["RET"]), number(row["DLRET"])
            price = abs(number(row["PRC"]))
            self.months[month_of(row["date"])][row["PERMNO"]] = Record(
                date=row["date"],
                ret=first((1 + ret) * (1 + dlret) - 1, ret, dlret),
                price=price,
                cap=price * row["SHROUT"] / 1000,
                turnover=row["VOL"] * 100 / (row["SHROUT"] * 1000),
                adjusted_shares=row["SHROUT"] * row["CFACSHR"],
                common=row["SHRCD"] in (10, 11),
                eligible=row["SHRCD"] in (10, 11) and row["EXCHCD"] in (1, 2, 3),
                industry=row["SICCD"] // 100,
                permco=row["PERMCO"],
            )
        factors, before = {}, nan
        for row in extracts.french_daily.to_dicts():
            factors[row["date"]] = (row["Mkt-RF"], row["SMB"], row["HML"], row["RF"], before)
            before = row["Mkt-RF"]
        self.days = defaultdict(list)
        for row in extracts.crsp_daily.sort("date").to_dicts():
            mkt, smb, hml, rf, before = factors[row["date"]]
            ret = row["ret"] if row["ret"] >= -1 else nan
            self.days[row["permno"], month_of(row["date"])].append(
                Record(
                    ret=ret, excess=ret - rf, mkt=mkt, smb=smb, hml=hml, before=before,
                    close=abs(row["prc"]) / row["cfacpr"],
                    turnover=row["vol"] / row["shrout"] / 1000,
                    spread=(row["ask"] - row["bid"]) / ((row["ask"] + row["bid"]) / 2),
                )
            )  # fmt: skip
        self.reports = defaultdict(dict)
        for row in extracts.compustat.sort("datadate").to_dicts():
            if row["indfmt"] == "INDL":
                items = Record({name: number(value) for name, value in row.items()})
                self.reports[row["gvkey"]][row["datadate"].year] = items
        self.links = [
            row
            for row in extracts.links.to_dicts()
            if row["LINKTYPE"] in ("LU", "LC") and row["LINKPRIM"] in ("P", "C")
        ]
        for name in ("annual", "firm", "market_turnover", "peers"):
            setattr(self, name, cache(getattr(self, name)))

    def stock(self, permno, month):
        return self.months.get(month, {}).get(permno, Record(eligible=False))

    def firm(self, permno, month):
        date = self.stock(permno, month)["date"]
        for link in self.links:
            if link["LPERMNO"] == permno:
                ends = link["LINKENDDT"].replace("E", "29990101")
                begins, ends = (
                    datetime.strptime(text, "%Y%m%d").date() for text in (link["LINKDT"], ends)
                )
                if begins <= date <= ends:
                    return link["gvkey"]
        return None

    @staticmethod
    def fiscal_year(formed):
        year, month = divmod(formed + 1, 12)
        return year - 1 if month + 1 >= 7 else year - 2

    def qualifies(self, permno, formed):
        if not self.stock(permno, formed).eligible:
            return False
        years = self.reports.get(self.firm(permno, formed), {})
        return sum(year <= self.fiscal_year(formed) for year in years) >= 2

    def sample(self):
        return sorted(
            (permno, month)
            for month, stocks in self.months.items()
            for permno, now in stocks.items()
            if not isnan(now.ret)
            and self.stock(permno, month - 1).price >= 1
            and self.qualifies(permno, month - 1)
        )

    def row(self, permno, month):
        formed = month - 1
        gvkey, year = self.firm(permno, formed), self.fiscal_year(formed)
        annual = dict(self.annual(permno, gvkey, year))
        peers = self.peers(year)
        for name in ("book_to_market_adj", "mcap_adj", "profit_margin_adj", "assets_adj"):
            group = [
                self.annual(other, firm, year)[name]
                for (other, firm), industry in peers.items()
                if industry == peers.get((permno, gvkey))
            ]
            annual[name] -= np.nanmean(group) if np.isfinite(group).any() else nan
        return {
            "ret_exc": self.stock(permno, month).ret - self.french[month]["RF"],
            "price": self.stock(permno, formed).price,
            "market_cap": self.stock(permno, formed).cap,
            **self.monthly(permno, formed),
            **self.daily(permno, formed),
            **annual,
        }

    def peers(self, year):
        june = (year + 1) * 12 + 5
        return {
            (permno, self.firm(permno, june)): stock.industry
            for permno, stock in self.months.get(june, {}).items()
            if self.qualifies(permno, june)
        }

    def market_turnover(self, month):
        stocks = [s for s in self.months.get(month, {}).values() if s.eligible and s.cap > 0]
        return over(sum(s.cap * s.turnover for s in stocks), sum(s.cap for s in stocks))

    def monthly(self, permno, formed):
        past = [self.stock(permno, formed - back) for back in range(61)]

        def gross(newest, oldest):
            return np.prod([1 + stock.ret for stock in past[newest : oldest + 1]])

        factors = [self.french.get(formed - back, {"Mkt-RF": nan, "RF": nan}) for back in range(60)]
        pairs = [(f["Mkt-RF"], s.ret - f["RF"]) for f, s in zip(factors, past, strict=False)]
        (_, beta), residual = ols(pairs, 24)
        gaps = [past[back].turnover - self.market_turnover(formed - back) for back in range(10)]
        return {
            "beta": beta,
            "beta_sq": beta * beta,
            "idiovol_capm": residual,
            "ret_36_12": gross(12, 35) - 1,
            "ret_1_0": past[0].ret,
            "ret_12_1": gross(1, 11) - 1,
            "ret_6_1": gross(1, 5) - 1,
            "ret_12_6": gross(6, 11) - 1,
            "mcap_monthly": ln(past[0].cap),
            "turnover": past[0].turnover,
            "composite_issuance": ln(past[0].cap / past[60].cap / gross(0, 59)),
            "shares_growth": past[0].adjusted_shares / past[12].adjusted_shares - 1,
            "detrended_turnover": gaps[0] - np.median(gaps[1:]),
            "max_ret_monthly": np.max([stock.ret for stock in past[:12]]),
        }

    def daily(self, permno, formed):
        year = [self.days.get((permno, formed - back), []) for back in range(12)]
        days, quarter = year[0], year[0] + year[1] + year[2]

        def volume_rows(days):
            return [(np.maximum(d.ret, 0), np.maximum(-d.ret, 0), d.turnover) for d in days]

        fit, deviation = ols(volume_rows(year[1]), 15)
        errors = [v - fit[0] - fit[1] * up - fit[2] * down for up, down, v in volume_rows(days)]
        betas = ols([(d.mkt, d.before, d.excess) for d in quarter], 45)[0]
        high = max(d.close for month in year for d in month) if all(year) else nan
        return {
            "spread": np.mean([d.spread for d in days]),
            "turnover_sd": np.std([d.turnover for d in days], ddof=1),
            "price_52wk_hi": days[-1].close / high,
            "idiovol_ff3": ols([(d.mkt, d.smb, d.hml, d.excess) for d in days], 15)[1],
            "tot_vol": np.nanstd([d.ret for d in days], ddof=1),
            "daily_beta": betas[1] + betas[2],
            "unexplained_volume": np.mean(errors) / deviation,
        }

    def annual(self, permno, gvkey, year):
        years = [self.reports[gvkey].get(year - back, Record()) for back in range(5)]
        n, p = years[:2]
        own = self.stock(permno, year * 12 + 11)
        me = nan
        if own.cap > 0:
            me = sum(
                zero(other.cap)
                for other in self.months[year * 12 + 11].values()
                if (other.permco, other.common) == (own.permco, own.common)
            )

        def book(r):
            equity = first(r.seq, r.ceq + zero(r.pstk), r.at - r.lt)
            value = equity + zero(r.txditc) - first(r.pstkrv, r.pstkl, r.pstk, 0.0)
            return value if value > 0 else nan

        def noa(r):
            assets = 100 - r.che - zero(r.ivao)
            claims = zero(r.dlc) + zero(r.dltt) + zero(r.mib) + zero(r.pstk) + r.ceq
            return assets - (100 - claims)

        def grew(of):
            now, before = (
                (getattr(n, of), getattr(p, of)) if isinstance(of, str) else (of(n), of(p))
            )
            return over(now - before, before)

        accruals = (
            (n.act - p.act) - (n.che - p.che)
            - ((n.lct - p.lct) - (n.dlc - p.dlc) - (zero(n.txp) - zero(p.txp))) - n.dp
        )  # fmt: skip
        mean_assets, debt = (n.at + p.at) / 2, n.dltt + n.dlc
        rates = [over(r.capx, r.sale) for r in years]
        research = [n.xrd] + [zero(r.xrd) for r in years[1:]]
        return {
            "earnings_per_share": over(n.ib, n.csho),
            "debt_to_price": debt / me,
            "dividend_to_price": n.dvt / me,
            "mcap": ln(me),
            "earnings_to_price": n.ib / me,
            "assets_to_mcap": n.at / me,
            "leverage": over(debt, debt + n.seq),
            "leverage_to_price": n.lt / me,
            "sales_to_cash": over(n.sale, n.che),
            "cash_flow_to_debt": over(2 * (n.ib + n.dp), n.lt + p.lt),
            "current_ratio": over(n.act, n.lct),
            "current_ratio_growth": grew(lambda r: over(r.act, r.lct)),
            "quick_ratio_growth": grew(lambda r: over(r.act - r.invt, r.lct)),
            "sales_to_inventory_growth": grew(lambda r: over(r.sale, r.invt)),
            "quick_ratio": over(n.act - n.invt, n.lct),
            "sales_to_inventory": over(n.sale, n.invt),
            "sales_to_receivables": over(n.sale, n.rect),
            "book_to_market": book(n) / me,
            "sales_to_price": n.sale / me,
            "depreciation_rate_growth": grew(lambda r: over(r.dp, r.ppent)),
            "depreciation_to_assets": over(n.dp, n.at),
            "depreciation_rate": over(n.dp, n.ppent),
            "sales_growth": grew("sale"),
            "accruals": over(accruals, mean_assets),
            "capital_turnover": over(n.sale, p.at),
            "return_on_equity": n.ib / book(p),
            "kaplan_zingales": -1.002 * over(n.ib + n.dp, p.ppent)
            + 0.283 * over(n.at + me - n.ceq - zero(n.txdb), n.at)
            + 3.139 * over(debt, debt + n.seq)
            - 39.368 * over(n.dvt, p.ppent)
            - 1.315 * over(n.che, p.ppent),
            "sales_less_inventory_growth": grew("sale") - grew("invt"),
            "sales_less_receivables_growth": grew("sale") - grew("rect"),
            "sales_less_overhead_growth": grew("sale") - grew("xsga"),
            "margin_less_sales_growth": grew(lambda r: r.sale - r.cogs) - grew("sale"),
            "book_to_market_adj": book(n) / me,
            "mcap_adj": me,
            "advertising_to_sales": over(n.xad, n.sale),
            "rd_to_mcap": n.xrd / me,
            "rd_to_sales": over(n.xrd, n.sale),
            "advertising_to_mcap": n.xad / me,
            "inventory_change": over(n.invt - p.invt, mean_assets),
            "cash_flow_to_price": first(n.oancf, n.ib - accruals) / me,
            "abnormal_investment": over(rates[0], np.mean(rates[1:4])),
            "net_operating_assets": over(noa(n), p.sale),
            "book_equity_growth": grew("ceq"),
            "long_term_debt_growth": grew("dltt"),
            "external_finance": over(
                (n.sstk + n.dltis + zero(n.dlcch)) - (n.prstkc + n.dv + n.dltr), n.at
            ),
            "net_payout_to_price": (n.dvc + n.prstkc - n.sstk) / me,
            "payout_to_price": (n.dvc + n.prstkc) / me,
            "net_payout_ratio": over(n.dvc + n.prstkc - n.sstk, n.ib),
            "return_on_invested_capital": over(n.ebit - n.nopi, n.ceq + n.lt - n.che),
            "profit_margin": over(n.oiadp, n.sale),
            "profit_margin_adj": over(n.oiadp, n.sale),
            "return_on_operating_assets": over(n.oiadp, noa(p)),
            "asset_turnover": over(n.sale, noa(p)),
            "assets_adj": n.at,
            "capex_growth": grew("capx"),
            "asset_growth": grew("at"),
            "net_share_issues": ln(over(n.csho * n.ajex, p.csho * p.ajex)),
            "return_on_cash": over(me + n.dltt - n.at, n.che),
            "tangibility": over(
                np.dot([1, 0.715, 0.547, 0.535], [n.che, n.rect, n.invt, n.ppent]), n.at
            ),
            "return_on_assets": over(n.ib, p.at),
            "operating_leverage": over(n.cogs + zero(n.xsga), n.at),
            "free_cash_flow": (n.ni + n.dp - (n.act - n.lct) + (p.act - p.lct) - n.capx) / book(n),
            "rd_capital": over(np.dot([1, 0.8, 0.6, 0.4, 0.2], research), n.at),
            "inventory_growth": grew("invt"),
            "cash_holdings": over(n.che, n.at),
        }
