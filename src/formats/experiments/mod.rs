//! Files of designs, predictions and control.
