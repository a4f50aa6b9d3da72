"""Certificates, margins and VC dimension."""
