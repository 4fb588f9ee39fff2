//! Files of networks.
