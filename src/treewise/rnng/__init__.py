"""Recurrent Neural Network Grammars (Dyer, Kuncoro, Ballesteros and Smith 2016)."""
