//! Files of networks with feedback.
