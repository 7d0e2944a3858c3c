# Usage: perl -e THIS PRCTL_NUMBER WRITABLE... -- PROGRAM ARGUMENT...
# With no program, it prints the kernel's Landlock version.
# Only builtins are used: a minimal perl has few modules.
sub fail { print STDERR "dshremote-landlock: $_[0]: $!\n"; exit 125 }
delete $ENV{PERL_BADLANG};
my ($create_ruleset, $add_rule, $restrict_self, $prctl) = (444, 445, 446, 0 + shift);
my $version = syscall($create_ruleset, 0, 0, 1);
fail('the kernel has no Landlock') if $version < 1;
if (!@ARGV) { print "$version\n"; exit }

# Version 1 has thirteen rights. Moving between folders, truncating and device ioctls came later.
my $all = 0x1fff | ($version >= 2 ? 0x2000 : 0) | ($version >= 3 ? 0x4000 : 0) | ($version >= 5 ? 0x8000 : 0);
my ($reading, $of_files) = (0xd, 0xc007);
# A 32-bit perl cannot pack 64 bits at once.
sub rights { pack('L', 1) eq pack('V', 1) ? pack('LL', $_[0], 0) : pack('LL', 0, $_[0]) }
my $handled = rights($all);
my $ruleset = syscall($create_ruleset, $handled, 8, 0);
fail('cannot create a ruleset') if $ruleset < 0;

sub allow {
	my ($path, $rights) = @_;
	my $o_path = 010000000;
	sysopen(my $file, $path, $o_path) or fail("cannot open $path");
	my $rule = rights(-d $path ? $rights : $rights & $of_files) . pack('l', fileno $file);
	syscall($add_rule, $ruleset, 1, $rule, 0) == 0 or fail("cannot allow $path");
}
allow('/', $reading);
while ((my $path = shift) ne '--') { allow($path, $all) }

my $no_new_privileges = 38;
syscall($prctl, $no_new_privileges, 1, 0, 0, 0) == 0 or fail('cannot give up privileges');
syscall($restrict_self, $ruleset, 0) == 0 or fail('cannot enter the sandbox');
exec { $ARGV[0] } @ARGV;
fail("cannot run $ARGV[0]");
