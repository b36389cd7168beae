<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nnsim">
    <comment>nnsim experiment</comment>
    <sub-class-of type="application/zip"/>
    <icon name="nnsim"/>
    <glob pattern="*.nnsim"/>
  </mime-type>
</mime-info>
