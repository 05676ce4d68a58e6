<#-- The layout of THIRD-PARTY.txt, which NoticesIT reads. -->
Each line has a bundled library and the licences that its authors offer it under.

<#list dependencyMap as entry>
<#assign library = entry.getKey()/>
${library.groupId}:${library.artifactId}:${library.version}  ${entry.getValue()?join(" or ")}
</#list>
