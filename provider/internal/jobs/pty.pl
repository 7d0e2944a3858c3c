# Usage: perl -e THIS LINE
# Runs LINE as the leader of a session on a new terminal, and carries that terminal's
# bytes on stdin and stdout. The end of stdin hangs it up. It needs only perl-base.
use POSIX;
sub fail { print "$_[0]: $!\n"; exit 1 }
fail('this is not Linux') if $^O ne 'linux';
my ($unlock, $get_number, $number) = (0x40045431, 0x80045430, pack('i', 0));
sysopen(my $master, '/dev/ptmx', O_RDWR | O_NOCTTY | O_NONBLOCK) or fail('cannot open /dev/ptmx');
ioctl($master, $unlock, $number) && ioctl($master, $get_number, $number) or fail('cannot set a terminal up');
my $device = '/dev/pts/' . unpack('i', $number);
# While this is open, the master never reads as ended.
sysopen(my $slave, $device, O_RDWR | O_NOCTTY) or fail("cannot open $device");

my $leader = fork // fail('cannot fork');
if (!$leader) {
	setsid;
	sysopen(my $own, $device, O_RDWR) or fail("cannot open $device");
	dup2(fileno $own, $_) for 0 .. 2;
	exec '/bin/sh', '-c', $ARGV[0];
}

# Neither direction may hold up the other.
fcntl(STDOUT, F_SETFL, O_NONBLOCK);
$SIG{CHLD} = sub { };
my ($typed, $shown, $ended) = ('', '', 0);
while (1) {
	$ended ||= waitpid($leader, WNOHANG);
	if ($shown eq '' && !sysread($master, $shown, 65536) && $ended) { exit }
	my ($reads, $writes) = ('', '');
	vec($reads, 0, 1) = length $typed < 1 << 20;
	vec($writes, fileno $master, 1) = $typed ne '';
	if ($shown eq '') { vec($reads, fileno $master, 1) = 1 } else { vec($writes, 1, 1) = 1 }
	# The time limit is for a SIGCHLD that came just before.
	next if select($reads, $writes, undef, $ended ? 0.01 : 1) <= 0;
	exit if vec($reads, 0, 1) && !sysread(STDIN, $typed, 65536, length $typed);
	substr($typed, 0, syswrite($master, $typed) // 0, '') if vec($writes, fileno $master, 1);
	substr($shown, 0, syswrite(STDOUT, $shown) // 0, '') if vec($writes, 1, 1);
}
