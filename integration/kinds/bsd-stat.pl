#!/usr/bin/perl
# Imitates BSD's stat, for the directives that dshremote uses.
use strict;
my ($follow, $format);
while ($ARGV[0] =~ /^-/ && (my $flag = shift) ne '--') {
	if    ($flag eq '-L') { $follow = 1 }
	elsif ($flag eq '-f') { $format = shift }
	else                  { die "stat: illegal option -- $flag\n" }
}
my %gnu = (
	'Xp' => '%f', 'Mp%03Lp' => '%04a', u => '%u', g => '%g', l => '%h', z => '%s',
	d => '%d', i => '%i', Fm => '%.9Y', Fc => '%.9Z', N => '%n',
);
$format =~ s/%(Xp|Mp%03Lp|F[mc]|.)/$gnu{$1} or die "stat: %$1: bad format\n"/ge;
my @stat = ('/usr/local/bin/stat', '-c', $format);
exec(@stat, '--', @ARGV) unless $follow;
# With -L, it describes the link itself where that leads nowhere.
my $failed;
$failed |= system(@stat, (-l && !-e && $!{ENOENT}) ? () : '-L', '--', $_) for @ARGV;
exit($failed ? 1 : 0);
