AC_PREREQ([2.69])
AC_INIT([turnhost], [0.2.0])
AC_CONFIG_SRCDIR([src/daemon/main.c])
AC_CONFIG_AUX_DIR([.aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_SYS_LARGEFILE

PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.68 jansson >= 2.13 libconfig >= 1.5 libevent >= 2.1 dnl
libevent_openssl openssl >= 3.0 sqlite3 >= 3.31 libargon2 zlib icu-i18n gmodule-export-2.0])
PKG_CHECK_MODULES([LUA], [lua5.4], [], [PKG_CHECK_MODULES([LUA], [lua-5.4], [],
    [PKG_CHECK_MODULES([LUA], [lua >= 5.4 lua < 5.5])])])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([timer_create], [rt])
dnl Not probed for: under -Werror, the test program clashes with the built-in log().
LIBS="-lm $LIBS"
AC_SEARCH_LIBS([wslay_frame_recv], [wslay], [], [AC_MSG_ERROR([wslay is needed, for WebSocket])])
PKG_CHECK_MODULES([QRENCODE], [libqrencode],
    [AC_DEFINE([HAVE_QRENCODE], [1], [Whether to show the URL as a QR code.])], [:])
PKG_CHECK_MODULES([CURL], [libcurl >= 7.66],
    [AC_DEFINE([HAVE_CURL], [1], [Whether there are webhooks.])], [:])
PKG_CHECK_MODULES([CJOSE], [cjose >= 0.6],
    [AC_DEFINE([HAVE_CJOSE], [1], [Whether players can sign in by OpenID Connect.])], [:])
PKG_CHECK_MODULES([POSTGRES], [libpq >= 14],
    [have_postgres=yes
     AC_DEFINE([HAVE_POSTGRES], [1], [Whether the database can be PostgreSQL.])], [:])
AM_CONDITIONAL([HAVE_POSTGRES], [test "$have_postgres" = yes])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd],
    [AC_DEFINE([HAVE_SYSTEMD], [1], [Whether to notify a service manager.])], [:])
PKG_CHECK_MODULES([AVAHI], [avahi-client],
    [AC_DEFINE([HAVE_AVAHI], [1], [Whether there is LAN discovery.])], [:])
AC_ARG_WITH([systemdsystemunitdir],
    [AS_HELP_STRING([--with-systemdsystemunitdir=DIR], [where the systemd unit goes])],
    [], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])
AC_CHECK_HEADERS([sys/timerfd.h])
AC_CHECK_FUNCS([malloc_trim])

dnl Only the tests need these.
PKG_CHECK_MODULES([CHECK], [check >= 0.12], [have_check=yes], [have_check=no])
AC_PATH_PROG([PYTHON], [python3], [python3])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CONFIG_FILES([Makefile turnhost.pc:conf/turnhost.pc.in])
AC_OUTPUT
