//! Tests of the server program as a process. They form one binary, which is linked once.

mod command;
mod serve;
