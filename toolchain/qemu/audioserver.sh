#!/bin/sh
# A stand-in for the Miyoo's sound server. It grants every request, and plays samples at about their real rate.
# It keeps the requests in /tmp/audio-requests, and the first 15 s of samples in /tmp/audio-samples.
cd /tmp || exit
mkfifo audio_fifo_ioctl_req audio_fifo_ioctl_res audio_fifo_server
exec 4<>audio_fifo_ioctl_req 5<>audio_fifo_ioctl_res 6<>audio_fifo_server

while dd bs=24 count=1 iflag=fullblock <&4 >>audio-requests 2>/dev/null; do
    head -c 28 /dev/zero >&5
done &

play_a_tenth_of_a_second() {
    dd bs=19200 count=1 iflag=fullblock <&6 2>/dev/null && sleep 0.08
}
{
    for _ in $(seq 150); do play_a_tenth_of_a_second; done >audio-samples
    touch audio-recorded
    while play_a_tenth_of_a_second; do :; done >/dev/null
} &
