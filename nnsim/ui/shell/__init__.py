"""The frame around the views: panes, bars, menus, and the commands behind them."""
