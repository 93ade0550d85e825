//! Tests that click through the window.
